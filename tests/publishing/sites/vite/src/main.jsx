import { lazy, Suspense, useState, useSyncExternalStore } from "react";
import { createRoot } from "react-dom/client";
import "./site.css";

const Team = lazy(() => import("./team.jsx"));
const email = "mira.voss@quillon.example";
const phone = "+44 20 7946 0321";

function Home() {
  const [copied, setCopied] = useState(false);
  const copy = () => navigator.clipboard.writeText(email).then(() => setCopied(true));
  return (
    <main>
      <h1>Mira Voss</h1>
      <p>Write to <a href={`mailto:${email}`}>{email}</a>.</p>
      <p className="row">Phone: {phone} <button onClick={copy}>{copied ? "Copied" : "Copy"}</button></p>
      <address>27 Tanners Row<br />Ludwick LW1 4QD</address>
    </main>
  );
}

function watch(changed) {
  addEventListener("hashchange", changed);
  return () => removeEventListener("hashchange", changed);
}

function App() {
  const route = useSyncExternalStore(watch, () => location.hash);
  return (
    <>
      <nav><a href="#/">Home</a><a href="#/team">Team</a></nav>
      <Suspense>{route === "#/team" ? <Team /> : <Home />}</Suspense>
    </>
  );
}

createRoot(document.getElementById("root")).render(<App />);
