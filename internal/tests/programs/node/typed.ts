// TypeScript, whose types Node strips.
const delay: number = 5000;
setTimeout((): void => console.log("typed", Math.round(performance.now() / 1000)), delay);
