import Copy from "./copy";

const email = "mira.voss@quillon.example";
const phone = "+44 20 7946 0321";

export const metadata = { description: `Bookbinder. Write to ${email}.` };

export default function Home() {
  return (
    <main>
      <h1>Mira Voss</h1>
      <p>Write to <a href={`mailto:${email}`}>{email}</a>.</p>
      <p className="row">Phone: {phone} <Copy /></p>
      <address>27 Tanners Row<br />Ludwick LW1 4QD</address>
    </main>
  );
}
