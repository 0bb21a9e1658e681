target_sources(kith_command PRIVATE
    audit.c audit_json.c audit_text.c explain.c explain_json.c explain_text.c sketch.c)
