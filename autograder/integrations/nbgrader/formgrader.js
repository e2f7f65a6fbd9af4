// Added to formgrader's lists: shows the notes that totals.py puts in their rows, and our errors. All of it as text.
(function () {
  function note(cell, text) {
    if (cell && text) cell.append($("<div/>").addClass("small text-muted autograder-note").css({maxWidth: "24em", margin: "auto"}).text(text));
  }

  ["AssignmentUI", "SubmissionUI", "SubmittedNotebookUI", "StudentSubmissionUI", "StudentSubmittedNotebookUI"].forEach(function (name) {
    if (!window[name]) return;
    var render = window[name].prototype.render;
    window[name].prototype.render = function () {
      render.apply(this, arguments);
      note(this.$score, this.model.get("note"));
      note(this.$duedate, this.model.get("due_note"));
      if (this.$status && this.model.get("held")) {
        this.$status.empty().attr("data-order", -1).append($("<span/>").addClass("label label-danger").text("held"));
      }
    };
  });

  $(document).ajaxError(function (event, reply) {
    if (!(reply.responseJSON && reply.responseJSON.autograder)) return;
    var dialog = $(".modal:visible");
    $(".autograder-error").remove();
    dialog.find("button.save").text("Save");
    $("<div/>").addClass("alert alert-danger autograder-error").attr("role", "alert").text(reply.responseJSON.autograder)
      .insertBefore(dialog.length ? dialog.find("table") : $("#main-table").parent());
  });
})();
