// Light or dark: as the system has it, unless the other was chosen here.

import { redraw } from "./redraw.js";

const system = matchMedia("(prefers-color-scheme: dark)");

export const isDark = () => document.documentElement.classList.contains("dark");

export function toggleTheme() {
  if (isDark() === system.matches) {
    localStorage.setItem("theme", isDark() ? "light" : "dark");
  } else {
    localStorage.removeItem("theme");
  }
  apply();
}

function apply() {
  const chosen = localStorage.getItem("theme");
  document.documentElement.classList.toggle("dark", chosen ? chosen === "dark" : system.matches);
  redraw();
}

system.onchange = apply;
apply();
