package io.sfmirror.database.trino;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Clinic;
import io.sfmirror.support.Exit;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Each table costs many seconds here, so this has two. ErasePersonTest has the other cases. */
class TrinoErasureTest extends TrinoScenarioTest {
  @Test
  void relatedRowsGoAndLaterOnesStayOutUntilAnUndo() {
    Clinic clinic = new Clinic(s);
    String ann = clinic.contacts.insert(Map.of("Name", "Ann"));
    clinic.cases.insert(Map.of("ContactId", ann));
    String otherCase = clinic.cases.insert(Map.of("Subject", "Not hers"));
    s.top.put("objects", "[Contact, Case]");
    s.load();

    s.run("erase", "Contact", ann, "--related", "--yes").exits(Exit.OK);
    clinic.cases.insert(Map.of("ContactId", ann));
    s.passHours(1);
    s.sync();
    assertThat(s.db.ids("sf_contact")).isEmpty();
    assertThat(s.db.ids("sf_case")).containsExactly(otherCase);

    s.run("erase", "--undo", "Contact", ann).exits(Exit.OK);
    s.sync();
    s.assertMirrored(clinic.contacts);
    s.assertMirrored(clinic.cases);
  }
}
