let opened = 0;

/** A document as an editor has it. `change` edits it, and gives the changes for whoever is to hear of them. */
export function editorDocument(text, path = 'a.py') {
  return {
    ...{ uri: `file:${path}`, path, languageId: '', version: ++opened, isContext: true, text },
    get length() {
      return this.text.length;
    },
    slice(start, end) {
      return this.text.slice(start, this.text.startsWith('\r\n', end - 1) ? end - 1 : end);
    },
    change(offset, length, inserted) {
      this.text = this.text.slice(0, offset) + inserted + this.text.slice(offset + length);
      this.version++;
      return [{ offset, length, text: inserted }];
    },
  };
}

export function positionIn(text, offset) {
  const lines = text.slice(0, offset).split('\n');
  return { line: lines.length - 1, character: lines.at(-1).length };
}

/** The place at the ▌ of a new document, as a client has it. */
export function editorPlace(marked, path?) {
  return { document: editorDocument(marked.replace('▌', ''), path), position: positionIn(marked, marked.indexOf('▌')) };
}

/** The same place, once its document has been opened in a daemon's `documents`. */
export function openedPlace(documents, marked, path?) {
  const { document, position } = editorPlace(marked, path);
  const { text, version } = document;
  const changes = [{ offset: 0, length: 0, text }];
  documents.open({
    id: version,
    version,
    path: document.path,
    languageId: '',
    isContext: false,
    changes,
    length: text.length,
  });
  return { document: { id: version, version }, position };
}
