// Recording in the browser. The sound stays in the page until the server has taken it.
const form = document.querySelector("#recorder");
const [toggle, send, keep, timer, meter, player, problem] = [
  "[data-record]", "[data-send]", "[data-keep]", "[role=timer]", "meter", "audio", "[role=alert]",
].map((selector) => form.querySelector(selector));

const TICK_MS = 100;
const REFUSALS = {
  NotAllowedError: "The microphone is blocked. Allow it for this site, then try again.",
  NotFoundError: "No microphone was found.",
  NotReadableError: "The microphone is in use by another program.",
};

let recorder = null;
let recording = null;

function say(message) {
  Object.assign(problem, { textContent: message, hidden: !message });
}

async function start() {
  say("");
  toggle.disabled = true;
  let stream;
  try {
    stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    recorder = new MediaRecorder(stream, { audioBitsPerSecond: 64_000 });
  } catch (error) {
    return say(REFUSALS[error.name] ?? `Recording could not start: ${error.message}`);
  } finally {
    toggle.disabled = false;
  }
  const chunks = [];
  const stopWatching = watch(stream);
  recorder.ondataavailable = ({ data }) => chunks.push(data);
  // Also when the microphone is unplugged.
  recorder.onstop = () => {
    if (!stream.active) say("The microphone was lost. What it heard until then is kept.");
    stopWatching();
    for (const track of stream.getTracks()) track.stop();
    recorder = null;
    hold(chunks);
    draw();
  };
  recorder.start(1000);
  player.pause();
  draw();
}

function watch(stream) {
  const sound = new AudioContext();
  const analyser = sound.createAnalyser();
  const samples = new Float32Array(analyser.fftSize);
  const began = performance.now();
  sound.createMediaStreamSource(stream).connect(analyser);
  const ticking = setInterval(() => {
    const seconds = Math.floor((performance.now() - began) / 1000);
    timer.textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    analyser.getFloatTimeDomainData(samples);
    meter.value = Math.sqrt(Math.max(...samples));
    if (seconds < 60 * form.dataset.minutes) return;
    say(`The recording was stopped at its limit of ${form.dataset.minutes} minutes.`);
    recorder.stop();
  }, TICK_MS);
  return () => {
    clearInterval(ticking);
    sound.close();
  };
}

function hold(chunks) {
  const type = chunks[0]?.type ?? "";
  const extension = type.includes("mp4") ? "m4a" : type.includes("ogg") ? "ogg" : "webm";
  const day = new Date().toLocaleDateString("sv"); // Sweden writes dates as ISO does.
  recording = new File(chunks, `Recording ${day}.${extension}`, { type });
  URL.revokeObjectURL(player.src);
  player.src = keep.href = URL.createObjectURL(recording);
  keep.download = recording.name;
}

function draw() {
  form.toggleAttribute("data-recording", Boolean(recorder));
  toggle.textContent = recorder ? "Stop" : recording ? "Record again" : "Record";
  meter.hidden = !recorder;
  player.hidden = keep.hidden = send.disabled = Boolean(recorder) || !recording;
}

async function submit() {
  const body = new FormData(form);
  body.set("file", recording);
  say("");
  send.disabled = true;
  const reply = await fetch(form.action, { method: "POST", body }).catch(() => null);
  const answer = await reply?.json().catch(() => null);
  if (answer?.url) {
    recording = null;
    return location.assign(answer.url);
  }
  say(answer?.error ?? "The server did not take the recording. Try again, or download it and send it later as a file.");
  draw();
}

toggle.addEventListener("click", () => (recorder ? recorder.stop() : start()));
form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
addEventListener("beforeunload", (event) => (recorder || recording) && event.preventDefault());

if (!navigator.mediaDevices || !window.MediaRecorder) {
  toggle.disabled = true;
  say("Browsers record only over HTTPS or on localhost. You can send a sound file as a document.");
}

// Elsewhere a dropped file becomes memories. Here it is what to draft from.
const chooser = document.querySelector("[data-draft-drop] [type=file]");
document.addEventListener("drop", (event) => {
  if (!event.dataTransfer?.files.length) return;
  event.preventDefault();
  chooser.files = event.dataTransfer.files;
  chooser.focus();
});
