const list = document.querySelector("ul");

fetch("staff.json").then((reply) => reply.json()).then((people) => {
  list.innerHTML = people.map(({ name, role, email, phone }) =>
    `<li>${name}, ${role}: <a href="mailto:${email}">${email}</a>, ${phone} <button>Copy</button></li>`
  ).join("");
});

// The filter and the button read the page, and not the data.
document.querySelector("input").addEventListener("input", ({ target }) => {
  for (const row of list.children) row.hidden = !row.textContent.includes(target.value);
});
list.addEventListener("click", async ({ target }) => {
  if (target.localName !== "button") return;
  await navigator.clipboard.writeText(target.parentNode.querySelector("a").textContent);
  target.textContent = "Copied";
});
