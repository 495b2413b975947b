package io.sfmirror.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Clinic;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobTest;
import io.sfmirror.support.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ErasureRequestTest extends JobTest {
  private static final String[] TRACES = {"ann@example.com", "Ann Archer", "Her complaint"};

  private Clinic org;
  private String ann;
  private String colleague;

  ErasureRequestTest() {
    super("erasure-request");
  }

  @Test
  void annGoesAndStaysOut() throws IOException {
    org = new Clinic(s);
    ann = org.contacts.insert(Map.of("Name", "Ann Archer", "Email", "ann@example.com"));
    colleague = org.contacts.insert(Map.of("Name", "Bob", "ReportsToId", ann));
    org.track(ann, "Email", "old@example.com", "ann@example.com");
    org.cases.insert(Map.of("Subject", "Her complaint", "ContactId", ann));
    org.cases.insert(Map.of("Subject", "Her question", "ContactId", ann));
    org.cases.insert(Map.of("Subject", "His question", "ContactId", colleague));
    s.defaults.put("history", "true");
    s.load();
    org.contacts.update(ann, Map.of("Title", "Director"));
    s.sync();

    assertThat(page.sql("lower(email)")).containsExactly(ann);
    page.replace("003D000000QV9n2", ann.substring(0, 15));
    page.shows("Still pointing", page.run("--dry-run").exits(Exit.OK).out());
    assertThat(s.db.everything()).contains(TRACES);

    eraseAndUndo();
    assertThat(page.sql("sfmirror_erasure_requests")).as("nothing to repeat").isEmpty();

    page.run("receipt.json").exits(Exit.OK);
    assertThat(page.file("receipt.json")).contains("sf_case").doesNotContain(TRACES);
    page.sql("VACUUM FULL");
    org.contacts.update(ann, Map.of("Title", "President"));
    s.passDays(2);
    s.sync();
    assertThat(page.sql("lower(email)")).isEmpty();
    assertOnlyAnnIsGone(s);

    repeatInAnotherSchema();

    // Nothing in Salesforce then says whose the cases were.
    org.cases.with(OrgObject.Quirk.SILENTLY_CLEARED_LOOKUPS);
    org.contacts.delete(ann);
    repeatInAnotherSchema();
  }

  private void eraseAndUndo() {
    page.run("receipt.json").exits(Exit.OK);
    assertOnlyAnnIsGone(s);
    page.run("--undo").exits(Exit.OK);
    s.sync();
    s.assertMirrored(org.contacts);
    s.assertMirrored(org.cases);
    assertThat(s.db.count("{sf_contact_versions} WHERE [id] = '" + ann + "'")).isEqualTo(1);
  }

  private void repeatInAnotherSchema() throws IOException {
    // Only its schema is used.
    try (Scenario other = new Scenario(database(), folder)) {
      s.write("new.yaml", Files.readString(s.writeConfig()).replace(s.schema, other.schema));
      page.run("init -c new.yaml").exits(Exit.OK);
      page.sql("sfmirror_erasure_requests").forEach(line -> page.runLine(line).exits(Exit.OK));
      page.runLine("sfmirror sync -c new.yaml").exits(Exit.OK);
      assertOnlyAnnIsGone(other);
    }
  }

  private void assertOnlyAnnIsGone(Scenario in) {
    assertThat(in.db.everything()).doesNotContain(TRACES);
    assertThat(in.db.ids("sf_contact")).containsExactly(colleague);
    assertThat(in.db.column("SELECT [subject] FROM {sf_case}")).containsExactly("His question");
  }
}
