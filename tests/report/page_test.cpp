// The page in a real browser, and the graph in the real Graphviz.
#include "render/page.h"

#include <gmock/gmock.h>

#include "os/command.h"
#include "os/files.h"
#include "os/scratch_folder.h"
#include "render/graphs.h"
#include "report/browser.h"
#include "report/scenes.h"

namespace hangsight {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string markup = R"(</script></noscript></title><img src=x> "{{data}}" &amp; \N)";

// Uses the page as a reader would, and writes down what it then shows.
constexpr std::string_view reader = R"(<script>
const seen = [];
const note = (name, value) => seen.push(`${name}=${value};`);
const frames = () => [...document.querySelectorAll("#tree .frame")].map((row) => row.firstChild.data).join();
const type = (id, text) => { byId(id).value = text; byId(id).dispatchEvent(new Event("input")); };
const press = (key) => byId("map").dispatchEvent(new KeyboardEvent("keydown", {key}));
note("images", document.images.length);
note("boxes", document.querySelectorAll(".party").length);
note("arrows", document.querySelectorAll("#graph .head").length);
note("cells", document.querySelectorAll("#map i").length);
type("search", "SWAP");
note("searched", frames());
type("search", "");
press("ArrowRight");
press("ArrowRight");
note("chosen", byId("chosen").value);
note("chosen frames", frames());
byId("everything").click();
note("all frames", frames().includes("opal_progress"));
const before = getComputedStyle(document.body).backgroundColor;
byId("theme").click();
note("theme changed", before !== getComputedStyle(document.body).backgroundColor);
document.body.append(seen.join("\n"));
</script></body>)";

TEST(Page, HoldsNoMarkupOfTheJobAndNoAddress) {
  const std::string page = report_page(scenes::deadlock_full_of(markup));
  EXPECT_THAT(page, AllOf(HasSubstr("find_pivot"), Not(HasSubstr("<img")), Not(HasSubstr("href=")),
                          Not(HasSubstr("url("))));
}

TEST(Page, DrawsTheIncidentAndAnswersTheKeyboard) {
  const ScratchFolder folder;
  std::string page = report_page(scenes::deadlock_full_of(markup));
  page.replace(page.rfind("</body>"), std::string_view("</body>").size(), reader);
  ASSERT_TRUE(replace_file(folder / "page.html", page));
  const Result<CommandResult> run = run_command(browser(folder));
  if (!run) GTEST_SKIP() << "needs Chromium: " << run.error();
  for (const char* fact :
       {"<h1 id=\"summary\">&lt;/script&gt;", "images=0;", "boxes=3;", "arrows=3;", "cells=5;",
        "searched=main,factorise,swap_rows,MPI_Recv;",
        "chosen=rank 1 on n01: MPI_Bcast(root=0), number 18 on #2",
        "chosen frames=main,factorise,find_pivot,MPI_Bcast;", "all frames=true;", "theme changed=true;"}) {
    EXPECT_NE(run->output.find(fact), std::string::npos) << fact << "\n" << run->errors;
  }
}

TEST(WaitGraph, GraphvizDrawsTheJobsTextAsText) {
  const std::string graph = wait_graph_dot(scenes::deadlock_full_of(markup + "\xff").incident);
  const Result<CommandResult> run =
      run_command({.arguments = {"dot", "-Tsvg"}, .input = graph, .deadline = 2min});
  if (!run) GTEST_SKIP() << "needs Graphviz: " << run.error();
  ASSERT_TRUE(run->succeeded()) << run->errors;
  EXPECT_THAT(run->output, HasSubstr(R"(&lt;img src=x&gt; &quot;{{data}}&quot; &amp;amp; \N\xff)"));
}

}  // namespace
}  // namespace hangsight
