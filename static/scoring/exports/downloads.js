// A large export takes many seconds to make, and a browser shows nothing until its first byte arrives.
const preparing = document.getElementById("preparing");
let underWay = 0;

async function download(link) {
  const response = await fetch(link.href);
  const name = /filename="(.+)"/.exec(response.headers.get("Content-Disposition") ?? "");
  if (!name) {
    location.assign(response.url); // a page that says why, or asks to sign in
    return;
  }
  const file = Object.assign(document.createElement("a"), { download: name[1] });
  file.href = URL.createObjectURL(await response.blob());
  file.click();
  setTimeout(() => URL.revokeObjectURL(file.href), 60_000);
}

for (const link of document.querySelectorAll("a[download]")) {
  link.addEventListener("click", async (event) => {
    event.preventDefault();
    if (link.ariaBusy) return;
    link.ariaBusy = "true";
    preparing.hidden = ++underWay === 0;
    try {
      await download(link);
    } catch {
      document.getElementById("request-failed").hidden = false;
    } finally {
      link.ariaBusy = null;
      preparing.hidden = --underWay === 0;
    }
  });
}
