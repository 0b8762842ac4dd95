// Students' bugs on `tournament`. The argument picks one.
const fs = require("fs");

function receive() {
  const buffer = Buffer.alloc(64);
  return buffer.toString("latin1", 0, fs.readSync(0, buffer));
}

function solve(greeting) {
  const path = Array.from({ length: parseInt(greeting) }, (_, k) => k + 1);
  path.sort((a, b) => {
    fs.writeSync(1, `compare ${a} ${b}\n`);
    return receive() === "<" ? -1 : 1;
  });
  console.log("answer", ...path);
}

if (process.argv[2] === "on-close") {
  const lines = [];
  const reader = require("readline").createInterface({ input: process.stdin });
  reader.on("line", (line) => lines.push(line));
  reader.on("close", () => solve(lines[0]));
} else {
  solve(receive());
}
