"use strict";
// Pages through tokens, and keeps a reviewer's choices. measurement/review.py writes the data.
(() => {
  const part = (name) => document.getElementById(`review-${name}`);
  const data = JSON.parse(part("data").textContent);
  const FILTERS = ["speaker", "label", "word"];
  const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7"];
  const TOP_HZ = 5500, BINS = 176, FRAMES = 200, WINDOW_SECONDS = 0.008, RANGE_DB = 55;
  const KEPT_FILES = 40, SUGGESTIONS = 2000;

  // Unsaved choices outlive the tab, until the page is made again with other corrections.
  const applied = JSON.stringify(data.corrections);
  const storeKey = `speechecoc review ${location.pathname}`;
  const choices = new Map(Object.entries(restored() ?? data.corrections));
  const byDoubt = data.id.map((_, i) => i).sort((a, b) => data.doubt[b] - data.doubt[a]);
  const files = new Map(), waiting = new Map(), history = [];
  let queue = [], position = 0, shown = null, unsaved = false, player = null;

  function restored() {
    try {
      const stored = JSON.parse(localStorage.getItem(storeKey));
      return stored?.applied === applied ? stored.choices : null;
    } catch {
      return null; // The browser forbids storage.
    }
  }

  function remember() {
    unsaved = true;
    try {
      localStorage.setItem(storeKey, JSON.stringify({ applied, choices: Object.fromEntries(choices) }));
    } catch {
      // Leaving the page still warns of unsaved choices.
    }
  }

  window.reviewLoaded = (number, tokens) => waiting.get(number)(tokens);

  async function load(token) {
    const number = Math.floor(data.place[token] / data.tokensInFile);
    const file = files.get(number) ?? new Promise((resolve) => {
      const script = document.createElement("script");
      waiting.set(number, resolve);
      script.src = `${data.folder}/${number}.js`;
      script.onload = script.onerror = () => { script.remove(); waiting.delete(number); resolve([]); };
      document.head.append(script);
    });
    files.delete(number);
    files.set(number, file);
    if (files.size > KEPT_FILES) files.delete(files.keys().next().value);
    return (await file)[data.place[token] % data.tokensInFile];
  }

  function unpack(text) {
    const { mu } = data.sound;
    return Float32Array.from(atob(text), (letter) => {
      const code = (letter.charCodeAt(0) - 128) / 127;
      return Math.sign(code) * ((1 + mu) ** Math.abs(code) - 1) / mu;
    });
  }

  const size = Math.round(WINDOW_SECONDS * data.sound.rate);
  const [cosines, sines] = [Math.cos, Math.sin].map((wave) =>
    Float32Array.from({ length: BINS * size }, (_, i) => {
      const n = i % size, hz = (Math.floor(i / size) + 0.5) * TOP_HZ / BINS;
      return Math.sin(Math.PI * (n + 0.5) / size) ** 2 * wave(2 * Math.PI * hz * n / data.sound.rate);
    }));

  function spectrogram(samples) {
    const padded = new Float32Array(samples.length + size), decibels = new Float32Array(BINS * FRAMES);
    padded.set(samples, size / 2);
    for (let frame = 0; frame < FRAMES; frame++) {
      const first = Math.floor((frame + 0.5) / FRAMES * samples.length);
      for (let bin = 0; bin < BINS; bin++) {
        let real = 0, imaginary = 0;
        for (let n = 0; n < size; n++) {
          real += padded[first + n] * cosines[bin * size + n];
          imaginary += padded[first + n] * sines[bin * size + n];
        }
        decibels[(BINS - 1 - bin) * FRAMES + frame] = 10 * Math.log10(real ** 2 + imaginary ** 2 + 1e-12);
      }
    }
    const top = decibels.reduce((a, b) => Math.max(a, b), -40), image = new ImageData(FRAMES, BINS);
    decibels.forEach((value, i) => { image.data[4 * i + 3] = 255 * (1 - (top - value) / RANGE_DB); });
    const canvas = Object.assign(document.createElement("canvas"), { width: FRAMES, height: BINS });
    canvas.getContext("2d").putImageData(image, 0, 0);
    return canvas;
  }

  function draw(canvas, rank, large) {
    const pen = canvas.getContext("2d"), { width, height } = canvas, { rate, margin } = data.sound;
    const edge = margin * rate / shown.samples.length * width;
    const x = (percent) => edge + percent / 100 * (width - 2 * edge), y = (hz) => height * (1 - hz / TOP_HZ);
    pen.clearRect(0, 0, width, height);
    pen.drawImage(shown.picture, 0, 0, width, height);
    pen.fillStyle = "rgba(255, 255, 255, 0.55)";
    pen.fillRect(0, 0, edge, height);
    pen.fillRect(width - edge, 0, edge, height);
    pen.strokeStyle = "white";
    shown.hz[rank]?.forEach((formants, point) => formants.forEach((hz, formant) => {
      if (!hz) return;
      pen.fillStyle = COLOURS[formant];
      pen.beginPath();
      pen.arc(x(data.percent[point]), y(hz), large ? 6 : 4, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }));
    if (!large) return;
    pen.fillStyle = "black";
    pen.font = "13px sans-serif";
    for (let hz = 1000; hz < TOP_HZ; hz += 1000) pen.fillText(`– ${hz} Hz`, 0, y(hz) + 4);
  }

  function candidateButton(name, rank, pressed) {
    const button = document.createElement("button");
    const canvas = Object.assign(document.createElement("canvas"), { width: 200, height: 200 });
    const middle = shown.hz[rank][data.percent.indexOf(50)].slice(0, 3).map((hz) => hz || "–");
    draw(canvas, rank, false);
    button.append(canvas, `${rank + 1}: ${middle.join(" ")}`);
    button.title = `Candidate ${name}`;
    button.setAttribute("aria-pressed", pressed);
    button.onclick = () => choose(name);
    return button;
  }

  async function show() {
    const token = queue[position], text = (name) => data[name].names[data[name].index[token]];
    shown = null;
    part("count").textContent = `${choices.size} reviewed${unsaved ? ", not saved" : ""}`;
    const found = token === undefined ? null : await load(token);
    if (token !== queue[position]) return;
    part("picture").style.display = found ? "" : "none";
    if (!found) {
      part("candidates").replaceChildren();
      part("status").textContent = token === undefined ? "No such tokens." : "The folder of sounds is missing.";
      return;
    }
    const samples = unpack(found.sound), choice = choices.get(data.id[token]);
    const names = found.offered.map((index) => data.candidates[index]);
    shown = { token, samples, names, hz: found.hz, picture: spectrogram(samples) };
    const rank = choice ? names.indexOf(choice) : 0;
    draw(part("picture"), rank, true);
    part("candidates").replaceChildren(...names.map((name, i) => candidateButton(name, i, name === choice)));
    part("status").textContent = [
      `${position + 1} of ${queue.length}`, text("label"), text("word"), text("speaker"),
      `${text("audio")} at ${data.start[token]} s`, `doubt ${data.doubt[token]}%`,
      choice && (choice === "reject" ? "rejected" : "chosen"),
    ].filter(Boolean).join(" · ");
    if (position + 1 < queue.length) load(queue[position + 1]);
  }

  function filter() {
    const wanted = { flagged: (i) => data.flag[i], all: () => true, reviewed: (i) => choices.has(data.id[i]) };
    queue = byDoubt.filter(wanted[part("show").value]);
    for (const name of FILTERS) {
      const { names, index } = data[name], typed = part(name).value.trim();
      const fold = (text) => name === "label" ? text : text.toLowerCase();
      const fits = names.map((text) => fold(text) === fold(typed));
      if (typed) queue = queue.filter((i) => fits[index[i]]);
    }
    position = 0;
    show();
  }

  function move(step) {
    position = Math.max(0, Math.min(queue.length - 1, position + step));
    show();
  }

  function choose(choice) {
    if (!shown || !choice) return;
    const id = data.id[shown.token];
    history.push({ id, token: shown.token, before: choices.get(id) });
    choices.set(id, choice);
    remember();
    move(1);
  }

  function undo() {
    const last = history.pop();
    if (!last) return;
    if (last.before) choices.set(last.id, last.before);
    else choices.delete(last.id);
    remember();
    if (queue.includes(last.token)) position = queue.indexOf(last.token);
    show();
  }

  function play() {
    if (!shown) return;
    const { rate, emphasis } = data.sound;
    let last = 0;
    const samples = shown.samples.map((value) => (last = value + emphasis * last));
    const peak = samples.reduce((a, b) => Math.max(a, Math.abs(b)), 1e-9);
    player ??= new AudioContext();
    const buffer = player.createBuffer(1, samples.length, rate);
    buffer.copyToChannel(samples.map((value) => 0.7 * value / peak), 0);
    const source = new AudioBufferSourceNode(player, { buffer });
    source.connect(player.destination);
    source.start();
  }

  function save() {
    const lines = ["token,choice", ...[...choices].map((row) => row.join(",")), ""];
    const href = URL.createObjectURL(new Blob([lines.join("\r\n")], { type: "text/csv" }));
    Object.assign(document.createElement("a"), { href, download: data.saveAs }).click();
    unsaved = false;
    show();
  }

  const actions = { previous: () => move(-1), next: () => move(1), reject: () => choose("reject"), play, undo, save };
  const keys = { arrowleft: "previous", arrowright: "next", r: "reject", p: "play", u: "undo", s: "save" };
  for (const [name, action] of Object.entries(actions)) part(name).onclick = action;
  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches?.("input, select")) return;
    const action = actions[keys[event.key.toLowerCase()]];
    if (action) action();
    else if (/^[1-9]$/.test(event.key)) choose(shown?.names[event.key - 1]);
    else return;
    event.preventDefault();
  });
  addEventListener("beforeunload", (event) => { if (unsaved) event.preventDefault(); });
  for (const name of FILTERS) {
    part(`${name}s`).append(...data[name].names.slice(0, SUGGESTIONS).sort().map((text) => new Option(text, text)));
  }
  for (const name of ["show", ...FILTERS]) {
    part(name).onchange = () => { part(name).blur(); filter(); };
  }
  if (!data.flag.includes(1)) part("show").value = "all";
  filter();
})();
