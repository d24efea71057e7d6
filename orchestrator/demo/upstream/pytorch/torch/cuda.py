"""The stand-in never uses a GPU, so it answers as torch does on a machine without one."""


def is_available():
    return False


def device_count():
    return 0


def get_arch_list():
    return []
