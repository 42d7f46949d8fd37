// Builds elements. Text only ever becomes a text node, so no name or message can inject HTML.

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

function populate(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith('on')) element.addEventListener(name.slice(2), value);
    else if (value || value === 0 || value === '') element.setAttribute(name, value === true ? '' : value);
  }
  element.append(...present(children));
  return element;
}

export const h = (tag, attributes = {}, ...children) =>
  populate(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  populate(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);

/** Replaces an element's content, touching only what differs, so that focus and selection stay. */
export function fill(parent, ...children) {
  const wanted = present(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const keyOf = (node) => node.getAttribute?.('data-key');
  wanted.forEach((node, index) => {
    const key = keyOf(node);
    const same = key && [...parent.childNodes].slice(index).find((old) => keyOf(old) === key);
    while (same && parent.childNodes[index] !== same) parent.childNodes[index].remove();
    const old = parent.childNodes[index];
    if (!old || (key && !same)) parent.insertBefore(node, old ?? null);
    else if (!old.cloneNode().isEqualNode(node.cloneNode()) || node.matches?.('form, label, button:not([data-key])')) old.replaceWith(node);
    else if (old !== node && node instanceof Element) fill(old, [...node.childNodes]);
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
}
