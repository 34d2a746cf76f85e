// Sets the sheets that printing/paper.py lays out. Their strings are only ever shown, never evaluated.
// It turns about a point, since a box that is wider than the page until it is turned would be shifted.
#let about(one, height, body) = place(dx: one.x * 1mm, dy: one.y * 1mm, rotate(one.turn * 1deg, box(
  width: 0mm, height: 0mm,
  place(dx: -one.width * 0.5mm, dy: -height * 0.5mm, box(width: one.width * 1mm, height: height * 1mm, body)),
)))
#let point(pair) = pair.map(one => one * 1mm)

#let sheet(side) = page(width: side.width * 1mm, height: side.height * 1mm, margin: 0mm, footer: none, {
  for one in side.fills {
    place(dx: one.left * 1mm, dy: one.top * 1mm, rect(width: one.width * 1mm, height: one.height * 1mm, fill: rgb(one.colour)))
  }
  for one in side.pictures { about(one, one.height, image(one.file, alt: one.alt, width: 100%, height: 100%, fit: "stretch")) }
  for one in side.lines { place(line(start: point(one.start), end: point(one.end), stroke: 0.35pt + rgb(one.colour))) }
  for one in side.words {
    about(one, 3, align(if one.centred { center } else { left }, text(8pt, font: "Libertinus Serif", fill: rgb("#5d666b"), one.text)))
  }
})

#let data = json(bytes(sys.inputs.data))
#set document(title: data.title, date: none)
#for side in data.sheets { sheet(side) }
