/* global Reveal, RevealNotes */

async function start() {
  await MathJax.startup.defaultPageReady();
  // The speaker's window lacks the style that hides this copy of each formula.
  for (const copy of document.querySelectorAll(".notes mjx-assistive-mml")) copy.remove();
  await Promise.all([...document.fonts].map((font) => font.load()));
  await Reveal.initialize({
    width: 1280,
    height: 720,
    margin: 0,
    maxScale: 10,
    center: false,
    controls: false,
    hash: true,
    scrollActivationWidth: null,
    transition: "none",
    plugins: [RevealNotes],
  });
}

window.MathJax = {
  options: { enableMenu: false },
  svg: { fontCache: "none", matchFontHeight: false },
  startup: { pageReady: start },
};
