process.stdin.resume();
setTimeout(() => console.log("answer 1 2"), 600);
