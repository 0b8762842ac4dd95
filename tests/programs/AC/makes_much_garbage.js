const kept = [];
for (let i = 0; i < 500; i++) kept[i % 60] = new Array(125000).fill(1);
console.log("answer 1 2");
