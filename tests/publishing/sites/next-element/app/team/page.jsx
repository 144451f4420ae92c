"use client";
import { useState } from "react";

const people = { ines: "Ines Okafor", tomas: "Tomas Lindqvist" };

export default function Team() {
  const [query, setQuery] = useState("");
  const shown = Object.keys(people).filter((id) => id.includes(query));
  return (
    <main>
      <h1>Team</h1>
      <input aria-label="Filter" value={query} onChange={(event) => setQuery(event.target.value)} />
      <ul>
        {shown.map((id) => <li key={id}>{people[id]}: <a data-ft-contact={id}>[email address]</a></li>)}
      </ul>
    </main>
  );
}
