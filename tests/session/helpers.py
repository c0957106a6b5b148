def draw(session, tool, *points):
    session.tools.choose(tool)
    for point in points:
        session.tools.press(point)
    session.tools.lift()
    session.tools.finish_sketch()
    session.run()


def work_on(session):
    draw(session, "brush", (231, 120))
    session.queue.judge("label wrong", "cut")
    session.run()


def has_that_work(session):
    session.navigator.go_to(session.opened.data.entries[0].name)
    session.run()
    return session.queue.counts["label wrong"] == 1 and len(session.request.truth_edits) == 1
