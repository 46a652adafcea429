// Settings that MathJax reads as it loads: the delimiters of Jupyter's Markdown, and no menu, which would fetch more.
Object.assign(window, {
  MathJax: {
    tex: {
      inlineMath: [["$", "$"], ["\\(", "\\)"]],
      processEscapes: true,
    },
    svg: { fontCache: "global" },
    options: { enableMenu: false },
    startup: { elements: [".jp-RenderedMarkdown, .jp-RenderedLatex"] },
  },
});
