target_sources(kith_command PRIVATE bash.c help.c man.c zsh.c)
