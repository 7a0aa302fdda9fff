"""The Learning and Annotation pages, in a real browser."""

import json

from playwright.sync_api import expect
from serving import INSULT, until
from teaching import CHANNEL, teach

from comity.review.annotation import stages

SCRIPT = "<script>alert(1)</script>"


def test_an_owner_approves_a_version_and_rolls_it_back(server, visit):
    server.call("PUT", "/rules", {"text": "preset = 'twitch'\n[norms.harassment]\naction = 'delete'"})
    server.say("hello")
    page = visit(server, "learning")
    expect(page.get_by_text("Nothing learned yet")).to_be_visible()
    teach(server.desk)

    def settled():
        model = server.call("GET", "/models", channel=CHANNEL)
        return model["missing"] and next(
            (one for one in model["versions"] if one["state"] == "waiting"), None
        )

    name = f"Version {until(settled, 180)['id']}"
    version = page.get_by_role("article", name=name)
    expect(version).to_contain_text("waiting for the owner")
    expect(version).to_contain_text("Held back: loss")
    theirs = visit(server, "learning", name="mod_one", role="moderator").get_by_role("article", name=name)
    expect(theirs.get_by_role("button")).to_have_text(["Discard"])

    version.get_by_role("button", name="Approve").click()
    page.get_by_role("dialog").get_by_role("button", name="Approve").click()
    expect(page.locator(".tile strong").first).to_have_text(name)
    expect(theirs.get_by_role("button")).to_have_count(0)
    version.get_by_role("button", name="Roll back").click()
    expect(version).to_contain_text("owner_one rolled it back")
    expect(page.locator(".tile strong").first).to_have_text("Base model")


def removed_event(server):
    server.say(f"good evening {SCRIPT}", f"<img src=x>{SCRIPT}", time=1_800_003_700)
    item = server.say(f"{INSULT} {SCRIPT}", time=1_800_003_755)["item"]
    server.decide(item, "remove")
    return item


def at_stage(page, title):
    expect(page.locator(".steps [aria-current]")).to_have_text(title)


def test_an_event_is_labelled_by_keyboard(server, visit):
    item = removed_event(server)
    for stage in (1, 2):
        stages.label(server.desk, item, "other", stage, ["harassment"], "inside")
    page = visit(server, "annotation")
    expect(page.locator(".utterance")).to_have_text(f"{INSULT} {SCRIPT}")
    expect(page.get_by_text("good evening")).to_have_count(0)
    page.keyboard.press("n")
    page.keyboard.press("Enter")

    at_stage(page, "With the chat")
    expect(page.get_by_text(f"good evening {SCRIPT}")).to_be_visible()
    page.keyboard.type("h2e")
    page.get_by_label("The emote or words").fill("gamba")
    page.get_by_label("that means").fill("gambling")
    page.keyboard.press("Enter")
    expect(page.get_by_text("gamba is text that means gambling")).to_be_visible()
    page.keyboard.press("Enter")

    at_stage(page, "With the video")
    page.keyboard.press("q")
    labels = page.get_by_role("region", name="Everyone's labels")
    expect(labels.locator("dt")).to_have_text(["other", "owner_one"] * 2)
    expect(page.get_by_role("row", name="Exact match")).to_have_text("Exact match0%100%–")
    labels.get_by_role("button", name="Add to the channel").click()
    expect(labels).to_contain_text("in the channel")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing left to label")).to_be_visible()

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Export").click()
    event = json.loads(download.value.path().read_text(encoding="utf-8"))
    assert (event["stage"], event["norms"], event["aimed_at"]) == (2, ["harassment"], "inside")


def test_the_video_stays_out_of_the_server(server, visit):
    item = removed_event(server)
    for stage in (1, 2):
        stages.label(server.desk, item, "owner_one", stage, ["harassment"])
    page, sent = visit(server, "annotation", timezone_id="UTC"), []
    page.on("request", lambda asked: asked.post_data_buffer and sent.append(asked.url))
    page.get_by_label("Or a link").fill("javascript:alert(1)")
    expect(page.get_by_text("A link starts with")).to_be_visible()

    page.get_by_label("When the video begins").fill("2027-01-15T08:00")
    link = page.get_by_role("link", name="Open the video")
    for written, time in (("twitch.tv/videos/1?", "t=1h2m5s"), ("youtube.com/watch?v=a&", "t=3725")):
        page.get_by_label("Or a link").fill(f"https://www.{written}t=1")
        expect(link).to_have_attribute("href", f"https://www.{written}{time}")
    expect(link).to_have_attribute("target", "_blank")

    clip = {"name": "clip.webm", "mimeType": "video/webm", "buffer": bytes(page.evaluate(RECORD))}
    page.get_by_label("A clip on this device").set_input_files(clip)
    until(lambda: page.locator("video").evaluate("video => video.videoWidth") == 64)
    assert sent == []


RECORD = """async () => {
  const canvas = Object.assign(document.createElement("canvas"), { width: 64, height: 36 });
  const recorder = new MediaRecorder(canvas.captureStream(), { mimeType: "video/webm" });
  const drawing = setInterval(() => canvas.getContext("2d").fillRect(0, 0, 9, 9), 20);
  const parts = [];
  recorder.ondataavailable = ({ data }) => parts.push(data) > 2 && data.size && recorder.stop();
  recorder.start(100);
  await new Promise((done) => (recorder.onstop = done));
  clearInterval(drawing);
  return [...new Uint8Array(await new Blob(parts).arrayBuffer())];
}"""
