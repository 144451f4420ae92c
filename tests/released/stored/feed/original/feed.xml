<feed><author><email>ines@quillby.test</email></author></feed>
