// Narrows the page's lists to the rows that have every word typed. The page works without it.
const box = document.querySelector(".search");
const rows = [...document.querySelectorAll(".runs li")].map((row) => [row, row.textContent.toLowerCase()]);
box.hidden = false;
box.querySelector("input").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const [row, text] of rows) row.hidden = !words.every((word) => text.includes(word));
  box.querySelector("output").value = `${rows.filter(([row]) => !row.hidden).length} of ${rows.length}`;
});
