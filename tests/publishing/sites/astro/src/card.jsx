import { useState } from "react";

export default function Card({ email }) {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(email).then(() => setCopied(true));
  return (
    <p>Write to <a href={`mailto:${email}`}>{email}</a>. <button onClick={copy}>{copied ? "Copied" : "Copy"}</button></p>
  );
}
