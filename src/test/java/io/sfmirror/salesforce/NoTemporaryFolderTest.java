package io.sfmirror.salesforce;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ScenarioTest;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

@Isolated("It changes a property of the whole JVM")
class NoTemporaryFolderTest extends ScenarioTest {
  @Test
  void thePagesOfABulkJobAreReadOneAtATime() {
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
