/* What is installed beside the program, each written from the table of commands. */
#ifndef TV_CLI_MANUAL_MANUAL_H
#define TV_CLI_MANUAL_MANUAL_H

#include "cli/command.h"

void tv_put_man_page(tv_text *out);
void tv_put_bash_completion(tv_text *out);
void tv_put_zsh_completion(tv_text *out);
void tv_put_fish_completion(tv_text *out);

#endif
