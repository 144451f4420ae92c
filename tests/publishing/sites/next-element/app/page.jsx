import Copy from "./copy";

export default function Home() {
  return (
    <main>
      <h1>Mira Voss</h1>
      <p>Write to <a data-ft-contact="mira">[email address]</a>.</p>
      <p className="row"><span>Phone: <span data-ft-contact="studio-phone">[phone number]</span></span> <Copy /></p>
      <address data-ft-contact="studio">[street address]</address>
      <p><a data-ft-href="studio-phone">Call the studio</a></p>
    </main>
  );
}
