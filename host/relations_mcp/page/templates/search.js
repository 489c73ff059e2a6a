// A saved page has no server to ask, so it looks through its own lists.
const MOST_SHOWN = 200;
const box = document.querySelector("[role=search]");
const found = document.getElementById("found");
const hiragana = (katakana) => String.fromCharCode(katakana.charCodeAt(0) - 0x60);
const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/[ァ-ヶ]/g, hiragana);
let index;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function person(card) {
  const content = () => card.querySelector(".who").cloneNode(true).childNodes;
  return { key: folded(card.dataset.names), href: card.firstElementChild.href, content };
}

function fact(row) {
  const { about, names } = row.parentElement.dataset;
  const words = row.dataset.words ?? row.querySelector(".text").textContent;
  const topic = row.closest(".topics > div")?.querySelector("dt").textContent;
  const content = () => {
    const line = row.firstElementChild.cloneNode(true);
    if (topic) line.querySelector(".text").prepend(`${topic}: `);
    line.querySelector(".grow").append(element("span", { className: "meta" }, about));
    return line.childNodes;
  };
  const href = row.firstElementChild.href ?? `#${row.closest(".view").id}`;
  return { key: folded(`${about} ${names} ${words}`), href, content };
}

function result({ href, content }) {
  return element("li", {}, element("a", { className: "line", href }, ...content()));
}

box.hidden = false;
box.addEventListener("input", (event) => {
  index ??= [
    ...Array.from(document.querySelectorAll(".people > li"), person),
    ...Array.from(document.querySelectorAll("[data-about] > li"), fact),
  ];
  const words = folded(event.target.value).split(/\s+/).filter(Boolean);
  const matches = index.filter(({ key }) => words.every((word) => key.includes(word)));
  found.hidden = words.length === 0;
  found.querySelector("ul").replaceChildren(...matches.slice(0, MOST_SHOWN).map(result));
  found.querySelector(".none").hidden = matches.length > 0;
  found.querySelector(".stopped").hidden = matches.length <= MOST_SHOWN;
});
