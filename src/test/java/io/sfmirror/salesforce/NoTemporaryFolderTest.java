package io.sfmirror.salesforce;

import static io.sfmirror.support.Requests.every;
import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ScenarioTest;
import java.util.Map;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Isolated("It changes a property of the whole JVM")
class NoTemporaryFolderTest extends ScenarioTest {
  /** Without the list of pages, the first to need a file is downloaded on another thread. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void thePagesOfABulkJobAreReadOneAtATime(boolean listsPages) {
    if (!listsPages) {
      s.refuse(every("bulk.resultPages"), "NOT_FOUND", "No");
    }

    OrgObject accounts = s.accounts();
    s.insert(accounts, 60);
    s.org.limitPages(6);
    s.defaults.putAll(Map.of("api", "bulk", "largeExtract", "10"));
    s.top.put("retries", "0");
    s.init();
    String usual = System.setProperty("java.io.tmpdir", folder.resolve("missing").toString());
    try {
      assertThat(s.sync().reads(60).err()).containsOnlyOnce("missing cannot be written");
    } finally {
      System.setProperty("java.io.tmpdir", usual);
    }
    s.assertMirrored(accounts);
    assertThat(s.sent("bulk.create")).hasSize(1);
  }
}
