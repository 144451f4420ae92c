<feed><author></author></feed>
