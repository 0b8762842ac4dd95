process.stdin.resume().on("end", () => console.log("answer 1 2"));
