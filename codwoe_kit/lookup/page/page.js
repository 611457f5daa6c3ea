const form = document.querySelector("form");
const [about, status, results, more] = ["about", "status", "results", "more"].map((id) =>
  document.getElementById(id),
);
const PAGE = 30, MOST = 1000, PAUSE = 120;
const POS = { n: "noun", v: "verb", adj: "adjective", adv: "adverb" };
const dictionary = await (await fetch("api/about")).json();
let count = PAGE, timer, busy = false, waiting = false;

const posName = (pos) => (Object.hasOwn(POS, pos) ? POS[pos] : pos);

function show(matches, message, failed = false) {
  const items = matches.map((match) => {
    const item = document.querySelector("template").content.firstElementChild.cloneNode(true);
    const [word, pos, gloss] = item.children;
    word.lang = dictionary.language;
    word.textContent = match.word;
    pos.textContent = posName(match.pos);
    gloss.textContent = match.gloss;
    return item;
  });
  results.replaceChildren(...items);
  // Each entry runs the way of its word, which <bdi> would hide from dir=auto.
  const directions = items.map((item) => (item.firstElementChild.matches(":dir(rtl)") ? "rtl" : "ltr"));
  items.forEach((item, n) => (item.dir = directions[n]));
  status.textContent = message;
  status.classList.toggle("error", failed);
  more.hidden = matches.length < count || count >= MOST;
}

async function answer(query) {
  const text = query.get("q")?.trim() ?? "";
  if (!text) return [[], "Type what the word means, and words that fit appear here."];
  if (text.length > dictionary.longest_query) {
    return [[], `Please keep the description under ${dictionary.longest_query} characters.`, true];
  }
  try {
    const body = await (await fetch(`api/lookup?${query}&k=${count}`)).json();
    if (body.error) return [[], body.error, true];
    const found = body.results.length;
    return [body.results, found ? `${found} word${found > 1 ? "s" : ""}, best first` : "No word fits these filters."];
  } catch {
    return [[], "The dictionary is not answering. Is codwoe serve still running?", true];
  }
}

// One request at a time: what is typed meanwhile is asked next, and a stale answer is not shown.
async function search() {
  waiting = true;
  if (busy) return;
  results.ariaBusy = busy = true;
  while (waiting) {
    waiting = false;
    const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
    const outcome = await answer(query);
    if (waiting) continue;
    show(...outcome);
    history.replaceState(null, "", outcome[2] ? location.pathname : `?${query}`);
  }
  results.ariaBusy = busy = false;
}

form.addEventListener("input", () => {
  count = PAGE;
  clearTimeout(timer);
  timer = setTimeout(search, PAUSE);
});
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && !event.isComposing) search();
});
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", async () => {
  const shown = results.children.length;
  count = Math.min(MOST, count * 3);
  await search();
  results.children[shown]?.focus();
});
document.addEventListener("keydown", (event) => {
  const stops = [form.q, ...results.children];
  const at = stops.indexOf(document.activeElement);
  const next = { ArrowDown: at + 1, ArrowUp: at - 1, Escape: 0 }[event.key];
  if ((at > 0 || (at === 0 && next === 1)) && stops[next]) {
    event.preventDefault();
    stops[next].focus();
  }
});

about.textContent = `${dictionary.words.toLocaleString("en")} words from ${dictionary.dictionary}`;
if (dictionary.language === "ar") form.q.placeholder = "صف الكلمة بالعربية أو بالإنجليزية";
form.pos.append(...dictionary.pos.map((pos) => new Option(posName(pos), pos)));
form.pos.disabled = !dictionary.pos.length;
for (const [name, value] of new URLSearchParams(location.search)) {
  const field = [...form.elements].find((each) => each.name === name);
  if (field) field.value = value;
}
search();
