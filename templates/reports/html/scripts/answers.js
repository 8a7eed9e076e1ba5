function setUpAnswers(form) {
  const { taskKey, taskType, runSeq, createdAt } = form.dataset;
  const questions = all(".question", form);
  const inputs = all("input, textarea", form);
  const output = form.querySelector("output");
  const saved = document.querySelector("div#saved");
  const draftKey = `answers:${taskKey}:${taskType}:${runSeq}:${createdAt}`;
  const property = (input) => (input.matches("textarea") ? "value" : "checked");

  function answerTo(question) {
    const reframe = question.querySelector("[type=checkbox]").checked;
    const option = reframe ? "" : question.querySelector("[type=radio]:checked")?.value;
    return {
      id: question.id,
      question: question.dataset.question,
      answer: [option, question.querySelector("textarea").value.trim()].filter(Boolean).join("\n"),
      disposition: reframe ? "reframe" : "answer",
    };
  }

  const given = () => questions.map(answerTo).filter(({ answer }) => answer);

  function showProgress() {
    output.className = "";
    output.textContent = fill(output.dataset.text, given().length, questions.length);
  }

  function refuse(message, question) {
    output.className = "bad";
    output.textContent = message;
    question.querySelector("textarea").focus();
  }

  function download(answers) {
    const response = {
      schemaVersion: "1.0",
      taskKey,
      taskType,
      runSeq: Number(runSeq),
      runCreatedAt: createdAt,
      answeredAt: new Date().toISOString(),
      answers,
    };
    const name = ["answers", taskKey.split(":").pop(), taskType, runSeq.padStart(3, "0")].join("-");
    const link = document.createElement("a");
    link.download = `${name.replace(/[^\p{L}\p{N}._-]+/gu, "-")}.json`;
    link.href = URL.createObjectURL(new Blob([JSON.stringify(response, null, 2), "\n"], { type: "application/json" }));
    link.click();
    return link.download;
  }

  form.addEventListener("input", () => {
    remember(draftKey, inputs.map((input) => input[property(input)]));
    saved.hidden = true;
    showProgress();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const unfinished = questions.find((question) => {
      const { answer, disposition } = answerTo(question);
      return disposition === "reframe" && !answer;
    });
    if (unfinished) return refuse(form.dataset.reframeEmpty, unfinished);
    if (!given().length) return refuse(form.dataset.empty, questions[0]);
    const file = download(given());
    saved.querySelector("code").textContent = `okstra user-response write --answers ~/Downloads/${file}`;
    saved.hidden = false;
  });

  const draft = recall(draftKey);
  if (draft?.length === inputs.length) inputs.forEach((input, index) => (input[property(input)] = draft[index]));
  showProgress();
}

all("form#answers").forEach(setUpAnswers);
