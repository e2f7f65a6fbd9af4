// Added to formgrader's pages: the links to the marking screen.
$(function () {
  var here = location.pathname.match(/^(.*)\/formgrader\/(\w+)(?:\/([^/]+))?/);
  if (!here) return;
  var marking = here[1] + "/formgrader/mark/";
  var ofAssignment = here[3] && (here[2] === "gradebook" || here[2] === "manage_submissions");
  $(".nav-stacked").append($("<li/>").append($("<a/>", {href: marking + (ofAssignment ? here[3] : ""), text: "Mark by Question"})));

  if (here[2] !== "submissions") return;
  $("input.score").each(function () {
    var question = [assignment_id, "questions", notebook_id, this.id].map(encodeURIComponent).join("/");
    var link = {href: marking + question + "#" + submission_id, target: "_blank", text: "Model answer and rubric"};
    $(this).closest(".panel-heading").find(".nbgrader-label").after($("<a/>", link).css("margin-left", "1em"));
  });
});
