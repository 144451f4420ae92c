"use client";
import { useState } from "react";

export default function Copy() {
  const [copied, setCopied] = useState(false);
  async function copy() {
    await navigator.clipboard.writeText("mira.voss@quillon.example");
    setCopied(true);
  }
  return <button onClick={copy}>{copied ? "Copied" : "Copy"}</button>;
}
