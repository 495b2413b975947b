package io.sfmirror.support;

import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.OrgObject;
import java.util.Map;

/**
 * An org in which a contact's values show in many other places. Each object has only the fields
 * that matter to that.
 */
public final class Clinic {
  public final OrgObject accounts;
  public final OrgObject contacts;
  public final OrgObject history;
  public final OrgObject cases;

  private final Scenario s;

  public Clinic(Scenario s) {
    this.s = s;
    accounts =
        s.accounts(
            "IsPersonAccount:boolean",
            "FirstName:string:40",
            "LastName:string:80",
            "Phone:phone:40",
            "PersonEmail:email:80",
            "PersonBirthdate:date",
            "SSN__pc:string:11");
    accounts.putField(Describes.lookup("PersonContactId", "Contact"));
    contacts =
        s.org.define(
            Describes.object(
                "Contact",
                "003",
                "Name:string:121",
                "FirstName:string:40",
                "LastName:string:80",
                "Email:email:80",
                "Phone:phone:40",
                "Title:string:80",
                "Birthdate:date",
                "SSN__c:string:11",
                "IsPersonAccount:boolean"));
    contacts.putField(Describes.lookup("AccountId", "Account"));
    contacts.putField(Describes.lookup("ReportsToId", "Contact"));
    history = s.org.define(historyOf("ContactHistory", "ContactId", "Contact"));
    cases = s.org.define(Describes.object("Case", "500", "Subject:string:255"));
    cases.putField(Describes.lookup("ContactId", "Contact"));
    cases.putFieldOfParent("ContactEmail", "Contact.Email");
    s.top.put("objects", "[Account, Contact, ContactHistory, Case]");
    s.write("secrets/hash-key", People.KEY);
  }

  public static ObjectNode historyOf(String name, String lookup, String parent) {
    ObjectNode describe =
        Describes.bare(
            name,
            "017",
            "Id:id",
            "IsDeleted:boolean",
            "CreatedDate:datetime",
            "Field:picklist:255",
            "DataType:picklist:40",
            "OldValue:anyType:255",
            "NewValue:anyType:255");
    describe.withArrayProperty("fields").add(Describes.lookup(lookup, parent));
    return describe;
  }

  /** The keys of the section privacy, in YAML's flow style. */
  public void privacy(String keys) {
    s.top.put("privacy", "{" + keys + ", hashKey: '${file:secrets/hash-key}'}");
  }

  /** Returns the Id of the history row. */
  public String track(String contact, String field, String oldValue, String newValue) {
    return history.insert(
        Map.of("ContactId", contact, "Field", field, "OldValue", oldValue, "NewValue", newValue));
  }

  public String oldValue(String row) {
    return s.db.value("sf_contacthistory", "oldvalue", row);
  }

  public static String hash(String text) {
    return People.hash(People.KEY, text);
  }
}
