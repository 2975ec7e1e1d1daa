/** The panel's HTML. Whatever came from the user's files goes through `escaped` or `rendered`. */

import MarkdownIt from "markdown-it";

export const OPEN_LINK = "bigolens.openLink";

const markdown = new MarkdownIt().disable("image");
// A webview cannot follow a link to a document, so every link becomes the command that opens one.
// VS Code decodes a command link twice.
markdown.normalizeLink = (link) => commandLink(OPEN_LINK, encodeURIComponent(link));

export function commandLink(command: string, argument: string | number): string {
  return `command:${command}?${encodeURIComponent(JSON.stringify([argument]))}`;
}

export function escaped(text: string): string {
  return markdown.utils.escapeHtml(text);
}

export function rendered(text: string): string {
  return markdown.render(text);
}
