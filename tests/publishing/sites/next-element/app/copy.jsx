"use client";
import { useState } from "react";

export default function Copy() {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText(await window.falsetrail?.value("mira"));
    setCopied(true);
  }
  return <button onClick={copy}>{copied ? "Copied" : "Copy"}</button>;
}
