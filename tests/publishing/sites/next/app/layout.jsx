import Link from "next/link";
import "./site.css";

export const metadata = { title: "Mira Voss", icons: "data:," };

export default function Layout({ children }) {
  return (
    <html lang="en">
      <body>
        <nav><Link href="/">Home</Link><Link href="/team">Team</Link><Link href="/work">Work</Link></nav>
        {children}
      </body>
    </html>
  );
}
