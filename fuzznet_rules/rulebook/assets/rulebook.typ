// Sets one edition from the data that printing/pdf.py gives. Its strings are only ever shown, never evaluated.
#import "sheets.typ": data as book, sheet
#let (ink, faint, brand, gold, edge, paper) = ("#1d2b30", "#5d666b", "#0b6577", "#e0a92e", "#cfc8b6", "#fbf8f1").map(rgb)

#set document(title: book.title, date: none)
// As wide as A4 and as high as Letter, so that it prints on both at its true size.
#set page(width: 210mm, height: 279.4mm, margin: (x: 20mm, top: 18mm, bottom: 20mm), footer: context {
  set text(8.5pt, fill: faint)
  book.title
  if book.draft != "" [ (draft)]
  h(1fr)
  counter(page).display()
})
#set text(11pt, fill: ink, font: "Libertinus Serif")
#set par(leading: 0.55em, spacing: 0.9em)
#show heading: set text(fill: brand)
#show heading.where(level: 1): it => block(above: 1.7em, below: 0.9em, width: 100%, stroke: (bottom: 1.2pt + gold), inset: (bottom: 0.35em), sticky: true, text(17pt, it.body))
#show heading.where(level: 2): set block(above: 1.3em, below: 0.7em)
#show heading.where(level: 3): set text(11pt, fill: ink)
#show link: set text(fill: brand)

#let fitted(node, most) = layout(room => image(node.file, alt: node.alt, width: calc.min(node.width * 1mm, room.width, most)))

// Whether a paragraph only brings in what follows: it is all bold, or it ends in a colon.
#let leads-in(parts) = parts.len() > 0 and if type(parts.last()) == str { parts.last().trim().ends-with(":") } else {
  parts.len() == 1 and parts.last().at("is") in ("strong", "b")
}

#let content(node, inline: true) = {
  if type(node) == str { return node }
  let kind = node.at("is")
  let inside = node.at("in", default: ())
  let classes = node.at("classes", default: ())
  let all(inline: true) = inside.map(content.with(inline: inline)).join()
  if kind == "heading" {
    [#heading(level: node.level, node.text)#label(node.label)]
  } else if kind == "image" {
    if inline { box(baseline: 30%, image(node.file, alt: node.alt, width: node.width * 1mm)) } else { fitted(node, 170mm) }
  } else if kind == "link" {
    if "web" in node { link(node.web, all()) } else if "label" in node { link(label(node.label), all()) } else { all() }
  } else if kind in ("strong", "b") { strong(all())
  } else if kind == "em" { emph(all())
  } else if kind == "del" { strike(all())
  } else if kind == "code" { text(0.85em, font: "DejaVu Sans Mono", all())
  } else if kind == "pre" { raw(node.text, block: true)
  } else if kind == "br" { linebreak()
  } else if kind == "hr" { line(length: 100%, stroke: edge)
  } else if kind == "blockquote" { pad(left: 1.5em, all())
  } else if "tag" in classes { box(fill: gold.lighten(50%), inset: (x: 0.4em), outset: (y: 0.2em), radius: 0.5em, text(0.85em, all()))
  } else if kind == "table" {
    let cell(head, one) = table.cell(colspan: one.across, rowspan: one.down, align: if one.centred { center } else { left }, fill: if head { paper }, {
      set text(weight: "bold") if head
      one.at("in").map(content).join()
    })
    let cells(rows, head) = rows.flatten().map(cell.with(head))
    set text(10pt)
    block(breakable: node.rows.len() > 14, table(
      columns: node.columns, stroke: 0.5pt + edge, inset: (x: 6pt, y: 4.5pt),
      ..if node.heads > 0 { (table.header(..cells(node.rows.slice(0, node.heads), true)),) },
      ..cells(node.rows.slice(node.heads), false),
    ))
  } else if "key" in classes {
    block(above: 0.5em, width: 100%, align(center, text(9pt, fill: faint, inside.map(one => box(one.at("in").map(content).join(h(2pt)))).join([ #h(1em) ]))))
  } else if kind == "ul" { list(..inside.map(content))
  } else if kind == "ol" {
    set text(10pt, fill: faint) if "told" in classes
    enum(start: node.start, ..inside.map(content))
  } else if kind == "figcaption" { block(above: 0.4em, below: 0.4em, text(9pt, fill: faint, all()))
  } else if kind == "figure" { block(breakable: false, width: 100%, align(center, all(inline: false)))
  } else if "faces" in classes {
    let figure(one) = {
      let parts = one.at("in")
      box(width: parts.first().width * 1mm, baseline: 100%, align(center, parts.map(content.with(inline: false)).join()))
    }
    block(width: 100%, align(center, par(leading: 2mm, inside.map(figure).join([ #h(1mm)]))))
  } else if "gallery" in classes or "comparison" in classes {
    // Figures run on like words, and a pair stays together.
    let (is-pair, figures) = ("comparison" in classes, inside.map(one => one.at("in")))
    let most = if is-pair or figures.len() > 1 { 80 } else { 170 }
    let figure(parts) = {
      let drawn = parts.find(one => "file" in one)
      let width = calc.min(drawn.width * if is-pair and drawn.width < most { 0.8 } else { 1 }, most)
      let shown = parts.map(one => if "file" in one { image(one.file, alt: one.alt, width: width * 1mm) } else { content(one) })
      box(width: calc.max(width, if is-pair { 0 } else { 45 }) * 1mm, inset: (y: 1mm), align(center, shown.join()))
    }
    let row = figures.map(figure).join([ #h(1.5mm)])
    block(sticky: figures.len() <= 3, width: 100%, align(center, par(leading: 1mm, row)))
  } else if "components" in classes or "editions" in classes {
    set text(10pt)
    grid(columns: (1fr,) * calc.min(inside.len(), 3), stroke: 0.5pt + edge, inset: 6pt, ..inside.map(one => grid.cell(breakable: false, content(one))))
  } else if "component" in classes {
    set par(spacing: 0.55em)
    inside.sorted(key: one => if "pieces" in one.at("classes", default: ()) { 0 } else { 1 }).map(content).join()
  } else if "example" in classes {
    block(width: 100%, stroke: 0.6pt + edge, radius: 5pt, inset: 9pt, all())
  } else if "laid-out" in classes {
    // The words that bring in the pictures stay with the first of them.
    inside.map(one => if one.at("is") == "p" { block(sticky: true, below: 0.6em, content(one)) } else { content(one) }).join()
  } else if "entry" in classes { block(breakable: false, all())
  } else if "kicker" in classes { block(sticky: true, below: 0.6em, text(8pt, fill: faint, upper(all())))
  } else if "title" in classes { block(sticky: true, below: 0.55em, strong(all()))
  } else if "when" in classes or "subtitle" in classes { par(text(10pt, fill: faint, all()))
  } else if kind == "p" and leads-in(inside) { block(sticky: true, par(all()))
  } else if kind == "p" { par(all())
  } else { all() }
}

#text(30pt, weight: "bold", fill: brand, book.game)
#block(above: 0.9em, text(14pt, fill: faint, (book.edition, "for " + book.players).filter(one => one != "").join(", ")))
#if book.draft != "" { block(stroke: red, inset: 8pt, [*Draft.* This rulebook is not verified, because #book.draft.]) }
#if book.chapters.len() > 4 { block(above: 1.6em, text(10pt, columns(1, outline(title: none, depth: 1)))) }

#for chapter in book.chapters {
  if chapter.alone { pagebreak(weak: true) }
  [#heading(chapter.title)#label(chapter.label)]
  chapter.at("in").map(content).join()
}

#if book.sheets.len() > 0 or book.wanted.len() > 0 {
  heading[Print and play]
  if book.backed [Print the sheets that follow at their true size, on both sides, flipped on the long edge. Cut between the marks, from the front. ] else if book.sheets.len() > 0 [Print the sheets that follow at their true size. Glue them to card if you can, and cut between the marks. ]
  if not book.listed [The rule files don't list the components, so there are only the boards and cards here. Use counters of your own. ]
  if book.wanted.len() > 0 [You also need: #book.wanted.join("; ").]
}
// Each front is on an odd page, so the whole PDF can be printed on both sides.
#if book.sheets.len() > 0 { pagebreak(to: "odd") }
#for side in book.sheets { sheet(side) }
