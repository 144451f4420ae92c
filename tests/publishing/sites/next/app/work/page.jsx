export default function Work() {
  return <main><h1>Work</h1><p>Bindings in calf, cloth and vellum.</p></main>;
}
