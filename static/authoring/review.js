// Each take that the reviewer moves on to plays by itself.
const takeAudio = () => document.querySelector("#take audio");
const play = (audio) => audio.play().catch(() => {}); // It is rejected if the reviewer moves on before it has begun.

document.addEventListener("htmx:afterSettle", () => {
  const audio = takeAudio();
  audio?.load();
  if (audio) play(audio);
});

document.addEventListener("click", (event) => {
  if (!event.target.closest("#replay")) return;
  const audio = takeAudio();
  if (audio.paused) play(audio);
  else audio.pause();
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && event.target.matches(".ask-again input")) document.getElementById("take").focus();
});
