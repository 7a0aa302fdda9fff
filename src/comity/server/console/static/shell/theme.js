export const THEMES = [["", "System"], ["light", "Light"], ["dark", "Dark"]];
export const theme = () => localStorage.getItem("theme") ?? "";

export function applyTheme(chosen = theme()) {
  localStorage.setItem("theme", chosen);
  document.documentElement.style.colorScheme = chosen;
}
