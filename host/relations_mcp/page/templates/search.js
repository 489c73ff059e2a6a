// An exported file has no server to ask, so it looks through its own lists.
const MOST_SHOWN = 200;
const box = document.querySelector("[role=search]");
const found = document.getElementById("found");
const hiragana = (katakana) => String.fromCharCode(katakana.charCodeAt(0) - 0x60);
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[ァ-ヶ]/g, hiragana);
let facts;

function indexed(row) {
  const about = row.parentElement.dataset.about;
  return { row, about, key: folded(`${about} ${row.querySelector(".text").textContent}`) };
}

function result({ row, about }) {
  const line = Object.assign(document.createElement("a"), { className: "line" });
  line.href = `#${row.closest(".view").id}`;
  line.append(...row.firstElementChild.cloneNode(true).childNodes);
  const whose = Object.assign(document.createElement("span"), { className: "meta" });
  whose.textContent = about;
  line.querySelector(".grow").append(whose);
  const item = document.createElement("li");
  item.append(line);
  return item;
}

box.hidden = false;
box.addEventListener("input", (event) => {
  facts ??= Array.from(document.querySelectorAll("[data-about] > li"), indexed);
  const words = folded(event.target.value).split(/\s+/).filter(Boolean);
  const matches = facts.filter(({ key }) => words.every((word) => key.includes(word)));
  found.hidden = words.length === 0;
  found.querySelector("ul").replaceChildren(...matches.slice(0, MOST_SHOWN).map(result));
  found.querySelector("p").hidden = matches.length > 0;
});
