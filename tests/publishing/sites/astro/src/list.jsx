import { useState } from "react";

export default function List({ people }) {
  const [query, setQuery] = useState("");
  const shown = people.filter((person) => person.email.includes(query));
  return (
    <main>
      <h1>Team</h1>
      <input aria-label="Filter" value={query} onChange={(event) => setQuery(event.target.value)} />
      <ul>
        {shown.map(({ name, email, phone }) => (
          <li key={name}>{name}: <a href={`mailto:${email}`}>{email}</a>, {phone}</li>
        ))}
      </ul>
    </main>
  );
}
