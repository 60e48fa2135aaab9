// A browser that cannot run the page's modules skips them in silence. This is plain old JavaScript, so that it can say so.
addEventListener("load", function () {
  document.getElementById("not-started").hidden = document.getElementById("rating").hasAttribute("data-started");
});
