// Runs before the first paint, so that a reload at night does not flash the day palette.
document.documentElement.classList.toggle("night", localStorage.getItem("palette") === "night");
