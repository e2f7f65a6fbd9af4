// The forms for a group's comment and score.
$("#said").textContent = sessionStorage.getItem("said");
sessionStorage.removeItem("said");

for (const form of document.querySelectorAll("form.comment")) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const {url, comment, group} = form.dataset;
    const score = form.score.value === "" ? null : Number(form.score.value);
    const withdraw = event.submitter?.name === "withdraw";
    form.inert = true;
    try {
      const reply = await post(url, {comment: comment || null, group: group || null, text: form.words.value, score, withdraw});
      sessionStorage.setItem("said", reply.said);
      form.reset();
      location.reload();
    } catch (error) {
      fail(`Not saved. ${error.message}`);
      form.inert = false;
    }
  });
}
