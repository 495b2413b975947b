package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.FileBody;
import io.sfmirror.simulator.OrgObject;
import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Exit;
import io.sfmirror.support.FilesOnDisk;
import io.sfmirror.support.OnTrino;
import io.sfmirror.support.People;
import io.sfmirror.support.Recorded;
import io.sfmirror.support.TestDatabase.Kind;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A marker is planted wherever the recorded describes have a place for a protected value, or for an
 * erased person's content. It must end up in no table, file or output.
 */
@OnTrino
class MarkerTest extends ContractTest {
  private static final String MARKER = "zq7marker";
  private static final String BIRTHDATE = "1931-07-23";
  private static final String RULES =
      "exclude: [Contact.Birthdate, Contact.Name, Contact.MailingAddress, User.Name,"
          + " '*.Languages__c', '*.npo02__MembershipEndDate__c', ContentVersion.VersionData], hash:"
          + " ['type:email', Contact.Phone, Contact.MobilePhone]";

  // By describe, the fields that show a protected value. This list owes nothing to sfmirror's own.
  private static final Map<String, String> PLACES =
      Map.of(
          "Account-person-accounts",
              "Name FirstName LastName Salutation Phone PersonEmail PersonBirthdate"
                  + " PersonMobilePhone PersonMailingStreet PersonMailingCity"
                  + " PersonEmailBouncedReason Languages__pc npe01__WorkEmail__pc"
                  + " npe01__Home_Address__pc npe01__Work_Address__pc npe01__Other_Address__pc"
                  + " npsp__Membership_Status__c",
          "Contact",
              "Name FirstName LastName Salutation Email Phone MobilePhone Birthdate MailingStreet"
                  + " MailingCity EmailBouncedReason",
          "Case",
              "ContactEmail ContactPhone ContactMobile SuppliedEmail SuppliedPhone SuppliedName",
          "Lead", "Email EmailBouncedReason",
          "User", "Name FirstName LastName Email Username Alias CommunityNickname SenderEmail",
          "Idea", "CreatorName",
          "reduced/EmailMessage",
              "FromAddress FromName ValidatedFromAddress ToAddress CcAddress BccAddress Headers",
          "reduced/FieldHistoryArchive", "OldValue NewValue",
          "reduced/ContentVersion", "TextPreview");
  private static final List<String> TRACKED =
      List.of(
          "Name",
          "TextName",
          "Phone",
          "PersonEmail",
          "PersonBirthdate",
          "PersonMailingStreet",
          "Languages__pc",
          "Owner",
          "Parent");

  private final Map<String, OrgObject> objects = new TreeMap<>();
  private FilesOnDisk files;
  private String erased;

  private OrgObject define(String recorded) {
    ObjectNode describe = (ObjectNode) Recorded.json("describe/" + recorded + ".json");
    if (!describe.hasNonNull("keyPrefix")) {
      describe.put("keyPrefix", "0z" + (char) ('a' + objects.size()));
    }
    OrgObject object = s.org.define(describe);
    objects.put(object.name(), object);
    return object;
  }

  private void plant() {
    files = new FilesOnDisk(s);
    PLACES.forEach(
        (recorded, fields) -> {
          OrgObject object = define(recorded);
          Map<String, String> row =
              new HashMap<>(Map.of("IsPersonAccount", "true", "ContentLocation", "S"));
          Stream.of(fields.split(" "))
              .forEach(field -> row.put(field, field.endsWith("Birthdate") ? BIRTHDATE : MARKER));
          assertThat(object.fields().stream().map(field -> field.path("name").asText()))
              .contains(fields.split(" "));
          object.insert(row);
        });
    OrgObject versions = objects.get("ContentVersion");
    versions.putBody(
        versions.rows().get(0).get("Id"),
        "VersionData",
        FileBody.of(MARKER),
        Map.of("ContentSize", "" + MARKER.length()));
    String company =
        objects.get("Account").insert(Map.of("Name", "Acme", "IsPersonAccount", "false"));
    OrgObject history = define("reduced/AccountHistory");
    TRACKED.forEach(
        field -> history.insert(Map.of("Field", field, "OldValue", MARKER, "NewValue", MARKER)));
    history.insert(Map.of("AccountId", company, "Field", "Industry", "OldValue", "Mining"));

    // No rule covers these. They go with the erasure.
    erased = objects.get("Contact").insert(Map.of("Description", MARKER));
    String task = define("Task").insert(Map.of("WhoId", erased, "Subject", MARKER));
    OrgObject attachments = define("Attachment");
    for (String parent : List.of(erased, task)) {
      attachments.putBody(
          attachments.insert(Map.of("ParentId", parent, "Name", MARKER)),
          "Body",
          FileBody.of(MARKER),
          Map.of("BodyLength", "" + MARKER.length()));
    }
    s.top.put("objects", objects.keySet().toString());
    s.write("secrets/hash-key", People.KEY);
  }

  @ParameterizedTest(name = "copied before the rules: {0}")
  @ValueSource(booleans = {false, true})
  void itIsNowhere(boolean wasCopiedBefore) {
    assumeFalse(
        isTrino() && wasCopiedBefore,
        "hashing what is stored takes many statements there, and has tests of its own");
    s.closeDatabaseAfterEachCommand();
    plant();
    s.defaults.put("history", String.valueOf(!isTrino()));
    if (wasCopiedBefore) {
      s.load();
      assertThat(s.db.everything()).contains(MARKER, BIRTHDATE);
      assertThat(files.texts()).hasSize(3);
    }
    s.top.put("privacy", "{" + RULES + ", hashKey: '${file:secrets/hash-key}'}");
    s.passHours(1);

    if (wasCopiedBefore) {
      // The archive's rows about other fields would go too.
      s.syncFinding("derived-values");
      s.accept("FieldHistoryArchive", "derived-values");
    }
    s.run("sync", "--create-missing", "--verbose").exits(Exit.OK);
    s.run("erase", "Contact", erased, "--related", "--yes", "--verbose").exits(Exit.OK);
    s.passHours(1);
    s.run("verify", "--deep", "--verbose").exits(Exit.OK);

    assertThat(s.db.everything() + files.texts() + s.printed)
        .doesNotContain(MARKER, BIRTHDATE)
        .contains("Acme", "Mining", People.hash(People.KEY, MARKER));
    if (database.is(Kind.DUCKDB)) {
      s.run("rewrite-file").exits(Exit.OK);
      assertThat(folder.resolve("salesforce.duckdb"))
          .content(StandardCharsets.ISO_8859_1)
          .doesNotContain(MARKER)
          .contains("Mining");
    }
  }
}
