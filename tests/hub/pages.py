"""Steps in Chromium that the Hub's checks share. SCREENSHOTS names a folder for the screens."""

import os
import re

from playwright.sync_api import expect

PATIENCE_MS = 180_000


def shoot(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{name}.png", animations="disabled")


def log_in(chromium, hub, login, password=None):
    context = chromium.new_context(viewport={"width": 1400, "height": 1000})
    context.set_default_timeout(PATIENCE_MS)
    context.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
    page = context.new_page()
    page.goto(hub.url)
    page.fill("#username_input", login)
    page.fill("#password_input", password or hub.passwords()[login])
    page.click("#login_submit", no_wait_after=True)
    return page


def menu(page, name, item):
    page.get_by_role("menuitem", name=name, exact=True).click()
    items = page.locator(".lm-Menu-itemLabel")
    expect(items.filter(has_text=item).first).to_be_visible()
    labels = items.all_inner_texts()
    items.filter(has_text=item).first.click()
    return labels
