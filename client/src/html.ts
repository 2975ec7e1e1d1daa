/** The panel's HTML. Whatever came from the user's files goes through `escaped`, `prose` or `rendered`. */

import MarkdownIt from "markdown-it";

const markdown = new MarkdownIt().disable(["image", "link", "autolink"]);

export function escaped(text: string): string {
  return markdown.utils.escapeHtml(text);
}

/** Plain text in which code stands between backticks. */
export function prose(text: string): string {
  return escaped(text).replace(/`([^`]+)`(?!`)/g, "<code>$1</code>");
}

export function rendered(text: string): string {
  return markdown.render(text);
}

/** Nothing where there is no content. */
export function element(tag: string, classes: string, content: string): string {
  return content && `<${tag} class="${classes}">${content}</${tag}>`;
}
