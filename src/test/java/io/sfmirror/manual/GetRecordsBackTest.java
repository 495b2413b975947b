package io.sfmirror.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.Csv;
import io.sfmirror.support.Exit;
import io.sfmirror.support.JobTest;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GetRecordsBackTest extends JobTest {
  GetRecordsBackTest() {
    super("get-records-back");
  }

  @Test
  void theFilesUndoTheDamage() {
    OrgObject contacts =
        s.org.define(
            Describes.object(
                "Contact", "003", "LastName:string:80", "Phone:phone:40", "Birthdate:date"));
    contacts.putField(Describes.readOnlyField("MasterRecordId:reference"));
    String lee = contacts.insert(Map.of("LastName", "Lee", "Birthdate", "1990-07-01"));
    String kim = contacts.insert(Map.of("LastName", "Kim", "Phone", "+1 555"));
    String deleted = contacts.insert(Map.of("LastName", "Ito"));
    String merged = contacts.insert(Map.of("LastName", "Kimm"));
    contacts.insert(Map.of("LastName", "Unharmed"));
    s.top.put("objects", "[{name: Contact, history: true}]");
    s.load();
    s.org.advance(Duration.between(s.org.now(), Instant.parse("2026-03-04T19:00:00Z")));
    contacts.update(lee, Map.of("LastName", "x", "Phone", "0"));
    contacts.update(kim, Map.of("Phone", "0"));
    s.passMinutes(1);
    contacts.hardDelete(deleted);
    contacts.update(merged, Map.of("MasterRecordId", kim));
    contacts.delete(merged);
    s.passHours(1);

    page.run("sfmirror sync").exits(Exit.OK);
    assertThat(page.sql("date_trunc")).startsWith("2026-03-04 14:00:00 | changed | 2");
    page.run("review.csv").exits(Exit.OK);
    assertThat(page.file("review.csv")).contains("\"'+1 555\"");
    page.run("update.csv").exits(Exit.OK);
    page.run("insert.csv").exits(Exit.OK);
    page.replace("003D000000QV9n2IAD", lee);
    assertThat(page.file("update.csv").lines())
        .containsAll(page.text("text", "LastName").lines().toList());
    assertThat(Csv.records(page.file("insert.csv"))).containsOnlyKeys(deleted, merged);
    assertThat(page.sql("merged_into")).containsExactly(merged + " | " + kim);

    // As Data Loader does with the page's settings.
    Csv.records(page.file("update.csv"))
        .forEach(
            (id, cells) -> {
              cells.values().removeIf(String::isEmpty);
              cells.replaceAll((field, value) -> value.equals("#N/A") ? "" : value);
              contacts.update(id, cells);
            });
    s.passHours(1);
    page.run("sfmirror sync").exits(Exit.OK);
    assertThat(page.execute("SELECT lastname, phone FROM sf_contact ORDER BY 1"))
        .containsExactly("Kim | +1 555", "Lee | null", "Unharmed | null");
    page.run("update.csv").exits(Exit.OK);
    assertThat(Csv.records(page.file("update.csv"))).isEmpty();
  }
}
