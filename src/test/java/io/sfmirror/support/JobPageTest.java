package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** A page cannot get past its test. */
class JobPageTest extends ScenarioTest {
  @Test
  void aStepThatWasNeitherRunNorSkippedFails() {
    JobPage page =
        new JobPage(s, "```sh\nls\npwd\n```\n\n1. In a list:\n\n   ```sql\n   SELECT 1;\n   ```\n");
    page.skip("sh", "ls", "It is an example");

    assertThatThrownBy(page::assertNoStepLeft)
        .hasMessageContainingAll("pwd", "SELECT 1;")
        .hasMessageNotContaining("text=ls");
  }

  @Test
  void otherOutputThanThePagesFails() {
    JobPage page = new JobPage(s, "```text\nAccount  ok  3  0.1s\n```\n");
    page.shows("Account", "Object\nAccount ok 3 12.5s\n");

    assertThatThrownBy(() -> page.shows("Account", "Account ok 4 0.1s"))
        .isInstanceOf(AssertionError.class);
  }

  @Test
  void linesAreSplitAsByAShellOrRefused() {
    assertThat(JobPage.split("sync --objects 'A,*__c' --since=\"a b\" > out  # it's a comment"))
        .containsExactly("sync", "--objects", "A,*__c", "--since=a b", ">", "out");
    assertThatThrownBy(() -> JobPage.split("sync --objects *__c")).hasMessageContaining("quotes");
  }
}
